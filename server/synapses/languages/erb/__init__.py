"""ERB views, whose code is read as Ruby."""
