"""Wikipedia and Wiktionary: dumps, extracts and live look-up."""
