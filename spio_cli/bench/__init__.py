"""`spio bench`: timing an operation in each layout, through backends that are plugins."""
