"""The review of a design memo: what is read, the file that holds the reviews, and Claude as the reviewer."""
