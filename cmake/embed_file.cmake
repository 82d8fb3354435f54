# Writes the C++ source OUTPUT, in which NAMESPACE::FUNCTION() gives the bytes of the file INPUT and a zero.
file(READ ${INPUT} bytes HEX)
string(REGEX REPLACE "(................)" "\\1\n" bytes "${bytes}")
string(REGEX REPLACE "([0-9a-f][0-9a-f])" "0x\\1," bytes "${bytes}")
file(WRITE ${OUTPUT} "namespace ${NAMESPACE} {\nconst void* ${FUNCTION}() {\nalignas(16) static const unsigned char image[] = {\n${bytes}0};\nreturn image;\n}\n}\n")
