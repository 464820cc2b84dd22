"""What every page shares: headers, errors, forms and downloads."""
