"""The plugins that come with shiwake. Each arrives by its own entry point."""
