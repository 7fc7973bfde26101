"""The closure study: which open triads will close? After Huang et al., WWW 2014."""
