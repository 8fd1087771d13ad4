add_library(demi_sampler STATIC alarm.cpp sampler.cpp symbols.cpp walk.cpp)
