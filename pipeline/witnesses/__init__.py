"""Rules that find every possible value of a field and say, without the model, what speaks for each."""
