"""Reading Python source: cutting it into blocks, and following the names that its statements use."""
