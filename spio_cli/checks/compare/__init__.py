"""Whether two files hold the same, for `diff`, `verify --against` and `convert --verify`."""
