// Stands between the host's code and the library's, to see each call.

        .macro  symbol name
        .globl  \name
        .hidden \name
\name:
        .endm

        .bss
        .balign 8
        symbol  invivoObserver
        .zero   8

        // A stub's return address says which one was called.
        .text
        symbol  invivoObserverStubs
        .rept   8192
        call    observe
        .endr

        // Lays out an ObservedFrame, and goes on to the function that
        // invivoObserver returns, as if the host had called that.
observe:
        sub     $192, %rsp
        .set    at, 0
        .irp    register, rdi,rsi,rdx,rcx,r8,r9,rax,r10
        mov     %\register, at(%rsp)
        .set    at, at + 8
        .endr
        .irp    number, 0,1,2,3,4,5,6,7
        movups  %xmm\number, 64 + 16 * \number(%rsp)
        .endr
        mov     %rsp, %rdi
        call    *invivoObserver(%rip)
        mov     %rax, %r11
        .set    at, 0
        .irp    register, rdi,rsi,rdx,rcx,r8,r9,rax,r10
        mov     at(%rsp), %\register
        .set    at, at + 8
        .endr
        .irp    number, 0,1,2,3,4,5,6,7
        movups  64 + 16 * \number(%rsp), %xmm\number
        .endr
        add     $200, %rsp
        jmp     *%r11

        .section .note.GNU-stack, "", @progbits
