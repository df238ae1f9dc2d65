"""AnnData's elements, in whichever container holds them: HDF5 or zarr. This is no codec itself."""
