# The jobs that are not a campaign or a merge: capture, replay, check and
# export.
invivo_folder(USES tools/engine/jobs/merge capture/collector LINKS
  ${MINIZIP_LIBRARY})
