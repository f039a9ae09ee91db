"""Graph rules, the plan, execution and traces."""
