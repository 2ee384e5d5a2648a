// The one file needs no offline cache.

export function saveForOffline() {}
