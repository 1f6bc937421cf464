"""Performing tasks on this machine or a cluster, and carrying on after a stop. It knows no metric and no model.

Others may import `tasks` for work that is saved as it goes, `local` and `cluster` for plain calls, `workers`
to start processes early, and `provenance`.
"""
