"""The rules of `verify`, and the comparisons and factorisations behind them."""
