"""The kernels run on Python's own memory, so they must write nothing but their output."""

import json
import subprocess

from playgrad.sitegen import tools

# Every argument is 96, as an address and as a size, so all operands lie in the first 256 KB.
CALL_EVERY_KERNEL = """
const memory = new WebAssembly.Memory({ initial: 256 });
const bytes = new Uint8Array(memory.buffer).fill(63);
const names = [];
for (const path of process.argv.slice(1)) {
  const module = new WebAssembly.Module(fs.readFileSync(path));
  const { exports } = new WebAssembly.Instance(module, { env: { memory } });
  for (const name of Object.keys(exports).filter((name) => /_f(32|64)$/.test(name))) {
    exports[name](...Array(6).fill(96));
    names.push(name);
  }
}
const isIntact = Buffer.alloc(bytes.length - 2 ** 18, 63).equals(bytes.subarray(2 ** 18));
console.log(JSON.stringify([names, isIntact]));
"""


def test_the_kernels_have_no_static_data_and_no_stack(tmp_path):
    for name, module in tools.read_simd_kernels().items():
        (tmp_path / name).write_bytes(module)
    output = subprocess.check_output(["node", "-e", CALL_EVERY_KERNEL, *tmp_path.iterdir()])
    names, is_intact = json.loads(output)
    assert {"matmul_f32", "matmul_f64", "add_scalar_f32", "all_finite_f64"} <= set(names)
    assert is_intact
