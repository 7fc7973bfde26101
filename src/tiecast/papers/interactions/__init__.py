"""The tests of the interactions study, and the public benchmark of temporal graph networks."""
