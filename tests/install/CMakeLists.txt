cmake_minimum_required(VERSION 3.28)
project(consumer LANGUAGES CXX)

find_package(strida 0.1 REQUIRED)
add_executable(consumer consumer.cpp)
target_link_libraries(consumer PRIVATE strida::strida)
