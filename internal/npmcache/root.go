package npmcache

// Root returns the cache folder, in which others may keep what they can make again.
func Root() (string, error) { return cacheRoot() }
