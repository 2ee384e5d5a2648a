"""Each kind of worker has the SIMD loops. tests/sitegen/test_simd_loops.py checks their results."""

import json

import pytest
from browser import run_in_editor
from playwright.sync_api import expect

# The kernel sums the last 128 terms first, and gets 128. The stock loop loses each to rounding.
PROBE = "int(np.float32([2**24] + [1] * 255) @ np.ones(256, np.float32)) - 2**24"
RECORD_WORKERS = """window.workers = [];
window.Worker = new Proxy(Worker, {
  construct: (...args) => workers[workers.push(Reflect.construct(...args)) - 1],
})"""
CALL_POOL_WORKER = """async (call) => {
  for (let attempt = 0; attempt < 600; attempt++) {
    const reply = await workers[1]?.sync.answer(call).catch(() => {}); // it may still be starting
    if (reply) return reply;
    await new Promise((resolve) => setTimeout(resolve, 100));
  }
}"""
REJECT_KERNELS = """WebAssembly.Module = new Proxy(WebAssembly.Module, {
  construct(target, [bytes]) {
    if (new TextDecoder().decode(bytes).includes("matmul_f32")) throw new Error("No SIMD");
    return new target(bytes);
  },
});"""


@pytest.mark.parametrize("is_one_file", [False, True])
def test_the_lab_and_the_pool_use_the_kernels(page, dist, is_one_file):
    page.add_init_script(RECORD_WORKERS)
    page.goto(f"{(dist / 'playgrad-offline.html').as_uri()}#" * is_one_file + "rps.html")
    page.wait_for_selector("html[data-state=ready]", timeout=90_000)
    page.click("#tabs [value=league]")
    page.click("[data-press=league][value='100']")
    source = f"(lambda np: {PROBE})(__import__('numpy'))"
    call = json.dumps(["builtins", "eval", source, []])  # as ui.tasks.run_call takes it
    assert json.loads(page.evaluate(CALL_POOL_WORKER, call)) == [128, None]
    run_in_editor(page, f"import numpy as np; print('sum', {PROBE})")
    expect(page.locator("#printed")).to_contain_text("sum 128")


def test_stock_numpy_answers_if_the_kernels_do_not_compile(page, visit):
    def reject_kernels(route):
        """Changes the worker's copy only: the page checks the size of its own."""
        prefix = REJECT_KERNELS if route.request.resource_type == "script" else ""
        route.fulfill(body=prefix + route.fetch().text(), content_type="text/javascript")

    page.route("**/interpreter.js", reject_kernels)
    run_in_editor(visit("bowling"), f"import numpy as np; print('sum', {PROBE})")
    expect(page.locator("#printed")).to_contain_text("sum 0")
