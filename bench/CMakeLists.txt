add_executable(census_floor census_floor.cc)
target_link_libraries(census_floor PRIVATE reckon reckon_internal)

# These see only the public headers, as a user's program does.
foreach(program census_custom census_load census_predictor census_records csv_reading gpu_steps)
  add_executable(${program} ${program}.cc)
  target_link_libraries(${program} PRIVATE reckon::reckon)
endforeach()

add_custom_target(benchmarks DEPENDS reckon_cli census_floor census_custom census_load census_predictor census_records csv_reading)
