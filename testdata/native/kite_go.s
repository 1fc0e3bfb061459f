# The function table of a Go 1.20 program, as runtime/symtab.go lays it out. `main.fly` is on lines
# 10 and 11 of kite.go, and its bytes 4 to 7 are line 3, of `main.tug`, which line 11 calls.
        .text
fly:    .fill 12, 1, 0x90
        .fill 4, 1, 0xcc
end:

        .section .gopclntab, "a"
        .balign 8
table:  .long 0xfffffff1
        .byte 0, 0, 1, 8
        .quad 1, 1, fly
        .quad names - table, units - table, files - table, runs - table, functions - table
names:  .asciz "main.fly"
tug:    .asciz "main.tug"
        .balign 4
units:  .long 0
files:  .asciz "/src/kite.go"
runs:   .byte 0
# A change from -1 or the last value, in zigzag form, and then a size.
file:   .byte 2, 12, 0
line:   .byte 22, 4, 13, 4, 16, 4, 0
call:   .byte 0, 4, 2, 4, 1, 4, 0
        .balign 8
functions:
        .long 0, record - functions, end - fly
record: .long 0, 0, 0, 0, 0, file - runs, line - runs, 3, 0, 10
        .byte 0, 0, 0, 4
        .long 0, 0, call - runs
        .long -1, -1, -1, 0
tree:   .long 0, tug - names, 8, 3

        .data
        .balign 8
module: .quad table, names
        .fill 20, 8, 0
        .quad fly
        .fill 17, 8, 0
        .quad tree

        .section .note.go.buildid, "a", @note
        .long 4, 7, 4
        .ascii "Go\0\0", "a/b/c/d\0"
