add_executable(strida_demo demo.cpp)
target_compile_options(strida_demo PRIVATE ${warnings})
target_link_libraries(strida_demo PRIVATE strida::strida)
