# Writes OUTPUT, which names the commit of the checkout in SOURCE. It is left alone while that stays the same.
cmake_minimum_required(VERSION 3.25)
set(commit unknown)
# Without this test, git would answer for any repository that an unpacked source tree lies in.
if(EXISTS "${SOURCE}/.git")
  set(git git --no-optional-locks -C "${SOURCE}")
  execute_process(COMMAND ${git} rev-parse --short=12 HEAD OUTPUT_VARIABLE head OUTPUT_STRIP_TRAILING_WHITESPACE
                  RESULT_VARIABLE status ERROR_QUIET)
  execute_process(COMMAND ${git} status --porcelain --untracked-files=no OUTPUT_VARIABLE changes ERROR_QUIET)
  if(status STREQUAL "0")
    set(commit ${head})
    if(NOT changes STREQUAL "")
      string(APPEND commit -dirty)
    endif()
  endif()
endif()
file(CONFIGURE OUTPUT "${OUTPUT}" CONTENT "namespace demi::lab { extern const char* const kCommit = \"@commit@\"; }\n" @ONLY)
