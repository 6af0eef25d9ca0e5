find_package(Python 3.12 REQUIRED COMPONENTS Interpreter Development.Module Development.SABIModule)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind 2.12 CONFIG REQUIRED)

# build/python is a directory that PYTHONPATH can name.
set(package ${CMAKE_CURRENT_BINARY_DIR}/strida)
file(GLOB package_files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/strida
     strida/*.py strida/py.typed)
file(MAKE_DIRECTORY ${package})
foreach(file IN LISTS package_files)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/strida/${file} ${package}/${file} SYMBOLIC)
endforeach()

file(GLOB bindings CONFIGURE_DEPENDS bindings/*.cpp)
nanobind_add_module(_core STABLE_ABI NOMINSIZE NB_SUPPRESS_WARNINGS ${bindings})
target_include_directories(_core PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(_core PRIVATE STRIDA_VERSION="${PROJECT_VERSION}")
target_compile_options(_core PRIVATE ${warnings})
target_link_libraries(_core PRIVATE strida)
set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package} INSTALL_RPATH $ORIGIN)

add_custom_target(strida_stubs)
foreach(module IN ITEMS _core random special)
  nanobind_add_stub(strida_stub_${module} MODULE strida.${module} OUTPUT ${package}/${module}.pyi
                    PYTHON_PATH ${CMAKE_CURRENT_BINARY_DIR} DEPENDS _core
                    PATTERN_FILE ${CMAKE_CURRENT_SOURCE_DIR}/stub_patterns.txt)
  set_target_properties(strida_stub_${module} PROPERTIES EXCLUDE_FROM_ALL ON)
  add_dependencies(strida_stubs strida_stub_${module})
  list(APPEND stubs ${package}/${module}.pyi)
endforeach()

# What a wheel holds besides the Python source.
if(SKBUILD)
  install(TARGETS _core strida LIBRARY DESTINATION strida COMPONENT python)
  install(FILES ${stubs} DESTINATION strida COMPONENT python)
endif()
