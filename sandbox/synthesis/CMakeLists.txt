# Makes a sequence of synthesized calls on the guest's live objects.
invivo_folder(HOT USES sandbox)
