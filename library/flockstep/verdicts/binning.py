from flockstep.stats.binning import MAX_BINS, Binned, bin_values

__all__ = ["MAX_BINS", "Binned", "bin_values"]
