// Takes the place of the page in a build without Node.

#include "page.hpp"

std::span<const galvo::workbench::PageFile> galvo::workbench::page_files() { return {}; }
