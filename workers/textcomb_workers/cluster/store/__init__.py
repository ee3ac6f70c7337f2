"""Where the blobs of a job are kept between its stages."""
