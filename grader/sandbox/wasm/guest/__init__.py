"""What runs inside an instance. ``wit_world`` there is the host, as ``child.wit`` describes it."""
