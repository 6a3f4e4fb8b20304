"""Real pipelines to try. Each is replayed, so a fault here cannot make an answer false."""
