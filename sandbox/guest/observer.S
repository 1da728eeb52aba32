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
        symbol  invivoReturnObserver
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

        // In place of a call's return address. invivoReturnObserver gets where
        // that was and the result, and returns the true address.
        symbol  invivoObservedReturn
        sub     $64, %rsp
        mov     %rax, (%rsp)
        mov     %rdx, 8(%rsp)
        movups  %xmm0, 16(%rsp)
        movups  %xmm1, 32(%rsp)
        lea     56(%rsp), %rdi
        mov     %rax, %rsi
        call    *invivoReturnObserver(%rip)
        mov     %rax, %r11
        mov     (%rsp), %rax
        mov     8(%rsp), %rdx
        movups  16(%rsp), %xmm0
        movups  32(%rsp), %xmm1
        add     $64, %rsp
        jmp     *%r11

        .section .note.GNU-stack, "", @progbits
