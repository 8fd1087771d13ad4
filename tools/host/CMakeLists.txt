add_library(demi_host STATIC files.cpp process.cpp)
