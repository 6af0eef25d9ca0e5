find_package(benchmark CONFIG REQUIRED)

add_executable(strida_bench families.cpp)
target_compile_options(strida_bench PRIVATE ${warnings})
target_link_libraries(strida_bench PRIVATE strida::strida benchmark::benchmark)
