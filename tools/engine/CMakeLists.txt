# invivo-engine, which a client starts for each job.
invivo_folder(HELPER invivo-engine USES tools/engine/jobs)
add_dependencies(${target} invivo_capture_runtime invivo-worker)
