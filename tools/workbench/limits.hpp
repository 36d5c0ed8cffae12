#pragma once

// docs/workbench.md states each of these.

#include <chrono>
#include <cstddef>

namespace galvo::workbench::limits {

constexpr std::size_t text_bytes = 2'000'000;
constexpr std::size_t request_bytes = 4 * text_bytes;  // JSON takes more room than its text
constexpr std::size_t header_bytes = 32'000;           // other local servers may have set cookies
constexpr std::size_t result_bytes = 500'000'000;      // of any file that a job writes
constexpr std::size_t connections = 32;                // a browser opens six
constexpr std::chrono::seconds request_time{30};       // to send a request, or to take a reply
constexpr std::size_t listed_files = 500;
constexpr std::size_t searched_files = 20'000;  // so that a start in a home folder is quick
constexpr int listed_depth = 3;

}  // namespace galvo::workbench::limits
