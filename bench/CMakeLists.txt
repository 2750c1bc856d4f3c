add_executable(products products.cc)
target_link_libraries(products PRIVATE reckon reckon_internal)

# These see only the public headers, as a user's program does.
set(programs census_custom census_load census_predictor census_records checkpoint_times clicks_parsed csv_reading
             gpu_steps)
foreach(program ${programs})
  add_executable(${program} ${program}.cc)
  target_link_libraries(${program} PRIVATE reckon::reckon)
endforeach()

add_custom_target(benchmarks DEPENDS reckon_cli products ${programs})
