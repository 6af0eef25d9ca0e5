#include <iostream>
#include <strida/strida.hpp>

namespace sd = strida;

int main() {
  const sd::Array x = sd::asarray({3, 1, 3, 2});
  std::cout << sd::mode(x * 2).values << ' ' << sd::sort(x) << '\n';
}
