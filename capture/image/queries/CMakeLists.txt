# Answers questions about an opened image.
invivo_folder(HOT USES capture/image)
