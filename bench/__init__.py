"""pdx against its peers. Each case first checks that the results are equal."""
