"""What a chat model adds to the offline check: claims that the reader missed, and a review of the whole text."""
