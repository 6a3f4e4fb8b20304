"""Where block manifests come from: folders, snapshots and Spade's registry."""
