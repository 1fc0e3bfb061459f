// Functions of AArch64 with each kind of frame. make_kite.sh links them.
        .text
        .macro function name
        .globl \name
        .type \name, %function
\name:
        .endm

function launch                         // The outermost.
        .cfi_startproc
        .cfi_undefined x30
        bl fly
        nop
        .cfi_endproc

function fly                            // A signed return address, in a frame of 48 bytes.
        .cfi_startproc
        paciasp
        .cfi_negate_ra_state
        stp x29, x30, [sp, #-48]!
        .cfi_def_cfa_offset 48
        .cfi_offset x29, -48
        .cfi_offset x30, -40
        mov x29, sp
        bl tug
        bl wind
        .cfi_endproc

function tug                            // A leaf.
        .cfi_startproc
        ret
        .cfi_endproc

function reel                           // No table, and a frame record.
        stp x29, x30, [sp, #-32]!
        mov x29, sp
        ldr w0, 1f
        ret
1:      .word 0x12345678
        nop

function resume                         // What a signal handler returns to.
        mov x8, #139
        svc #0
