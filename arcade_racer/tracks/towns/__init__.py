"""Town files: loading, writing, generating and caching."""
