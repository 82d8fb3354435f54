# Writes the fatbin INPUT as the C++ source OUTPUT.
file(READ ${INPUT} bytes HEX)
string(REGEX REPLACE "(................)" "\\1\n" bytes "${bytes}")
string(REGEX REPLACE "([0-9a-f][0-9a-f])" "0x\\1," bytes "${bytes}")
file(WRITE ${OUTPUT} "namespace qs {\nconst void* kernelImage() {\nalignas(16) static const unsigned char image[] = {\n${bytes}};\nreturn image;\n}\n}\n")
