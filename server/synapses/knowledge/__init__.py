"""What agents and people know, plan and claim. Unlike the graph, none of it can be rebuilt from the code."""
