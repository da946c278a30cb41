"""What tokenizers that analyse Japanese by IPADIC have in common, whatever their engine."""
