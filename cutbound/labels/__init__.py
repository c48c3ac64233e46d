"""Labels as users give them, the sheets that go out to reviewers, and the draws behind them."""
