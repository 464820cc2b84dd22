"""Background work: `refresh` scores every feature quickly, and `refits` adds the slow parts."""
