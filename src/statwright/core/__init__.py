"""What every layer shares: results, findings, errors and the blocks that results display."""
