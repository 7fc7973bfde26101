"""Why links form: the talk's analyses of a network, each a table with intervals."""
