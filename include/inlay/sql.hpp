// The sql module: a world as tables, live or in an SQLite file. Link inlay::sql.
#pragma once

#include <inlay/io.hpp>
#include <inlay/sql/sql.hpp>
#include <inlay/sql/sqlite_file.hpp>
