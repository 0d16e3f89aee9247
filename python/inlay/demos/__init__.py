"""The demos' C++ models: `inlay.demos.economy` and `inlay.demos.flock`."""
