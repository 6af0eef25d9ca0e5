find_package(GTest CONFIG REQUIRED)

# Tests may include the library's private headers.
file(GLOB tests CONFIGURE_DEPENDS *.cpp)
add_executable(strida_tests ${tests})
target_include_directories(strida_tests PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_compile_options(strida_tests PRIVATE ${warnings} -O1)
target_compile_definitions(strida_tests PRIVATE $<$<BOOL:${CUDA_INCLUDE_DIR}>:STRIDA_HAS_CUDA>)
target_link_libraries(strida_tests PRIVATE strida GTest::gtest_main)
