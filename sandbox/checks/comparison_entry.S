// imports::compare and imports::compareCases, which keep all registers but r11.

        .text
        .globl  invivoCompareCases, invivoCompare
        .hidden invivoCompareCases, invivoCompare

invivoCompareCases:
        .cfi_startproc
        xor     %r11d, %r11d
        jmp     1f
invivoCompare:
        cmp     %rdi, %rsi
        je      2f
        mov     %edx, %r11d
1:      cmpb    $0, invivoTracesComparisons(%rip)
        je      2f
        .irp    register, rax,rcx,rdx,rsi,rdi,r8,r9,r10,r11
        push    %\register
        .cfi_adjust_cfa_offset 8
        .endr
        mov     %r11d, %edx
        mov     72(%rsp), %rcx
        call    invivoLogComparison
        .irp    register, r11,r10,r9,r8,rdi,rsi,rdx,rcx,rax
        pop     %\register
        .cfi_adjust_cfa_offset -8
        .endr
2:      ret
        .cfi_endproc

        .section .note.GNU-stack, "", @progbits
